"""What feeds habitually do must not mislead stories or novelty."""

import pytest

NEWS = {
    "Norway beat Spain in handball final": "Norway won the handball final by three goals. Its captain scored twice.",
    "Norway raises tax on fuel": "Drivers in Norway pay more for petrol from July. The treasury expects protests.",
    "Tourists flock to Norway": "Hotels in Norway had record bookings this summer. Cruise ships filled the fjords.",
    "Jazz festival opens in Norway": "Musicians from ten lands play in Norway this week. Tickets sold out early.",
    "Police in Norway arrest smugglers": "Officers in Norway seized a lorry of cigarettes. Four suspects are held.",
}
FOOTER = " Subscribe to the Gazette newsletter for independent local journalism. Follow our reporters on social media."


def item(number, title, text, day=3):
    link = f"https://gazette.example/{number}"
    return {"link": link, "title": title, "description": text, "pubDate": f"{day} Mar 2025 09:00:00 GMT"}


@pytest.mark.parametrize("footer", ["", FOOTER])
def test_items_that_share_only_a_country_and_a_footer_are_five_stories(site, follower, engine, footer):
    follower.add(site.feed("/rss", *[item(n, title, text + footer) for n, (title, text) in enumerate(NEWS.items())]))
    engine.maintain()
    assert len({engine.story_of(article.id).id for article in follower.articles}) == 5
    for article in follower.articles:
        quoted = " ".join(engine.novelty(article.id, read=[]).new_sentences)
        assert NEWS[article.title] in quoted
        assert "Subscribe" not in quoted
        assert "Follow" not in quoted


@pytest.mark.parametrize("one_link", [True, False])
def test_todays_figures_are_never_folded_into_yesterdays(site, follower, engine, one_link):
    follower.subscribe(site.url + "/rss")
    for day in range(1, 7):
        text = f"The central bank set its rates this morning. The dollar buys 10.{day}4 crowns, and the euro 11.{day}7."
        site.feed("/rss", item("rates" if one_link else day, "Exchange rates today", text, day))
        assert follower.refresh() == (1, 0)
    *earlier, today = [article.id for article in follower.articles]
    novelty = engine.novelty(today, read=earlier)
    assert novelty.verdict != "repeat"
    assert "The dollar buys 10.64 crowns, and the euro 11.67." in novelty.new_sentences


def test_a_teaser_whose_page_fails_is_not_folded_for_being_short(site, follower, engine):
    title, text = next(iter(NEWS.items()))
    teaser = item(1, "Handball captain retires", "Norway's captain is retiring.") | {"link": "/gone"}
    follower.add(site.feed("/a", item(0, title, text)))
    follower.add(site.feed("/b", teaser), full_text=True)
    first, second = follower.articles
    assert second.text == "Norway's captain is retiring."
    assert engine.novelty(second.id, read=[first.id]).verdict != "repeat"

"""One reader's interests, against the public's."""

import numpy as np

from novinka.audience.interest import predicted, subject_name, subjects_of
from novinka.model.interests import Interest, ReaderInterests
from novinka.ranking.scene import Scene, Taste


def profile(scene: Scene, taste: Taste, reader: str) -> ReaderInterests:
    """It names only the subjects of visible articles: those on the shelf, and those that the reader opened."""
    catalog = scene.corpus.catalog
    opened = taste.subjects[scene.visible[taste.docs]]
    subjects = np.union1d(opened, subjects_of(catalog, scene.shelf.docs))
    clicks, lifts = np.bincount(opened, minlength=len(taste.lifts))[subjects], taste.lifts[subjects]
    public = taste.trend[subjects] / taste.trend[subjects].sum()
    columns = clicks, clicks / max(len(opened), 1), public, lifts, predicted(public, lifts)
    interests = [
        Interest(subject_name(catalog, subject), *values)
        for subject, *values in zip(subjects.tolist(), *(column.tolist() for column in columns), strict=True)
    ]
    interests.sort(key=lambda interest: -interest.predicted)
    return ReaderInterests(reader, scene.audience.clicks.regions[taste.region], len(opened), interests)

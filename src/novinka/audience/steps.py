"""Clicks and sightings on their way through the audience's parts, and the units of time that they share."""

import numpy as np

MINUTE, HOUR, DAY, WEEK = 60.0, 3600.0, 86_400.0, 604_800.0  # times in this package are Unix seconds
VISIT_GAP = 30 * MINUTE
HALF_LIFE = DAY  # of every count in the published collaborative filters

# One click, or one article of a list that was shown.
STEP = np.dtype(
    [
        ("time", np.float64),
        ("sample", np.int64),  # a sighting's row among the saved signals, or -1
        ("reader", np.int32),
        ("article", np.int32),
        ("region", np.int32),  # 0 if the event names none
        ("listed", np.int32),  # the length of a sighting's list; 0 for a click
        # What the parts find out about a click.
        ("counted", np.bool_),  # it is this reader's first on the article
        ("opens_visit", np.bool_),
        ("credited", np.bool_),  # it came from a list that was shown
    ],
    align=True,
)

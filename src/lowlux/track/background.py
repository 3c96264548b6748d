"""The room without its people, learned from the thumbnails, and what differs from it now."""

import cv2
import numpy as np

from lowlux.core.arrays import Flags, Floats, Pixels
from lowlux.core.ranks import median, medians

# In grey levels of the thumbnail, which is brightened if it is dark.
MIN_DIFFERENCE = 8.0
MIN_EXPOSURE_STEP = 2.5
NOISE_MARGIN = 3.5  # times the median difference
SHADOW_SHARE = 0.13  # of a pixel's brightness, which a soft shadow takes
SWITCHED_SHARE = 0.5  # of the picture: more than this is no person
CHANGE_BLUR = 1.6  # pixels
DRIFT_S = 2.0  # how quickly slow changes of light are followed
UNCOVERED_S = 0.8  # a box that misses a part of its person does so briefly
MOVED_THING_S = 6.0  # what differs for this long, and is nobody, has become part of the room


class Background:
    """All arrays have the thumbnail's shape.

    Attributes:
        learned_s: When it was last learned anew: at the start, or when the light switched.
        strength: How much each pixel differs from it. Above 1 is foreground.
        hidden: Where it is unknown, because someone has covered it from the start.
    """

    strength: Floats
    hidden: Flags
    _room: Floats
    _differed_s: Floats
    _covered_s: Floats

    def __init__(self) -> None:
        self.learned_s = self._time_s = self._step_s = 0.0
        self._relearn(np.zeros((0, 0), np.float32))

    @property
    def foreground(self) -> Flags:
        return (self.strength > 1) & ~self.hidden

    def compare(self, time_s: float, thumbnail: Pixels) -> None:
        picture = thumbnail.astype(np.float32)
        self._step_s, self._time_s = time_s - self._time_s, time_s
        if picture.shape != self._room.shape:
            self._relearn(picture)
            return
        self._picture = picture
        self._follow_exposure()
        difference = cv2.GaussianBlur(cv2.absdiff(picture, self._room), (3, 3), 0)
        noise = median(difference[::5, ::5])
        least = max(MIN_DIFFERENCE, NOISE_MARGIN * noise)
        self.strength = np.asarray(difference / (least + SHADOW_SHARE * picture), np.float32)
        if (self.strength > 1).mean() > SWITCHED_SHARE or noise > 2 * MIN_DIFFERENCE:
            self._relearn(picture)

    def change(self) -> Floats:
        """By how many grey levels the picture is brighter than the room, less the noise."""
        difference = (self._picture - self._room) * ~self.hidden
        return np.asarray(cv2.GaussianBlur(difference, (7, 7), CHANGE_BLUR), np.float32)

    def edges(self, window: tuple[slice, slice]) -> tuple[Floats, Floats]:
        """The strength of the edges in a part of the picture, and in the same part of the room."""
        now, before = (
            np.asarray(
                cv2.morphologyEx(image[window], cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)),
                np.float32,
            )
            for image in (self._picture, self._room)
        )
        return now, before

    def hide(self, body: Flags) -> None:
        """These pixels turn out to be someone who was there when they were learned."""
        self.hidden |= body
        self._covered_s[body] = self._time_s

    def learn(self, people: Flags, vacated: Flags) -> None:
        """Takes in the latest picture, except where people are, however long they stay.

        Args:
            vacated: Where nobody is, so that what differs is the room and was someone before.
        """
        differs, step_s = self.strength > 1, np.float32(self._step_s)
        self._differed_s = (self._differed_s + step_s) * (differs & ~people)
        replaced = (self._differed_s > MOVED_THING_S) | self.hidden | (vacated & differs & ~people)
        # At first each frame counts alike, so that the first one's noise is soon gone.
        weight = self._step_s / min(self._time_s - self.learned_s + self._step_s + 1e-6, DRIFT_S)
        alike = (self.strength < 0.7) | (~differs & ~people)
        mask = alike.view(np.uint8)
        before = cv2.mean(self._room, mask)[0]
        cv2.accumulateWeighted(self._picture, self._room, min(weight, 1), mask)
        # The floor under someone goes through dusk and dawn with the rest.
        drift = (cv2.mean(self._room, mask)[0] + 1) / (max(before, 0) + 1)
        np.multiply(self._room, drift, out=self._room, where=~alike)
        np.copyto(self._room, self._picture, where=replaced)
        self._covered_s[people] = self._time_s
        self.hidden &= self._covered_s > self._time_s - UNCOVERED_S

    def _follow_exposure(self) -> None:
        """Cameras change their exposure when someone comes in, and their contrast with it."""
        free = self.strength[::4, ::4] <= 1  # in the frame before
        room, picture = self._room[::4, ::4][free], self._picture[::4, ::4][free]
        order = np.argsort(room + picture)  # by either alone, its noise would pass for contrast
        half = len(order) // 2
        if half:
            halves = np.stack([order[:half], order[-half:]])
            (low, high), (under, over) = medians(np.stack([room, picture - room])[:, halves])
            # Less is noise, which would add up over the hours under someone who lies still.
            if max(abs(under), abs(over)) > MIN_EXPOSURE_STEP:
                slope = (over - under) / max(high - low, 4 * MIN_DIFFERENCE)
                self._room += under + slope * (self._room - low)

    def _relearn(self, picture: Floats) -> None:
        self.learned_s = self._time_s
        self._picture, self._room = picture, picture.copy()
        self.strength = np.zeros_like(picture)
        self._differed_s = np.zeros_like(picture)
        self._covered_s = np.zeros(picture.shape)
        self.hidden = np.zeros(picture.shape, bool)

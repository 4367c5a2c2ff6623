"""What the performer does and when, as keys on named channels.

The floor's plane is (x, z) in a Y-up world. Angles are in degrees, lengths in metres and times in seconds.

    pressure          where the floor pushes on the body
    rise              the centre of mass's height, from that of the body on straight legs
    heading, lean     the body's yaw, and its bend forwards
    elbows            their bend
    (place, side)     where the ball of a foot is, or would be with the foot flat
    (yaw, side), (lift, side), (pitch, side)     pitch raises the heel, or below zero the toes
    (swing, side)     an arm's angle forwards
"""

from collections import defaultdict

import numpy as np
from scipy.interpolate import CubicHermiteSpline, PchipInterpolator

from surefoot.core.scene.body import GRAVITY

LEFT, RIGHT = SIDES = 0, 1
OUTWARD = (1, -1)

_HALF_STANCE = 0.1
_ARCH = -0.06
"""How far ahead of the ball a standing foot bears its weight."""
_STANDING_RISE = -0.013
_SWING_SECONDS, _BOTH_FEET_SECONDS, _HEEL_OFF_SECONDS = 0.42, 0.13, 0.27

Channel = str | tuple[str, int]


class Choreography:
    """Rounds of standing, walking and jumping, each a little different, along a path that curves back on itself."""

    def __init__(self, seconds: float) -> None:
        self._keys: dict[Channel, dict[float, float | np.ndarray]] = defaultdict(dict)
        self._speeds: dict[Channel, dict[float, float]] = defaultdict(dict)
        self.end, self._heading, self._centre = 0.0, 0.0, np.zeros(2)
        self._places = [self._beside(side) for side in SIDES]
        self._yaws = [0.0, 0.0]
        self._stand(0.0)
        self._stand(0.15)
        random, rounds = np.random.default_rng(0), 0
        while self.end < seconds + 1:
            steps = int(random.integers(4, 8)) if rounds else 4
            self._walk(rounds % 2, steps, length=random.uniform(0.44, 0.52), turn=random.uniform(2, 9))
            self._jump(flight=random.uniform(0.42, 0.5), distance=random.uniform(0.25, 0.5))
            self._stand(random.uniform(0.4, 1.0))
            rounds += 1

    def curve(self, channel: Channel) -> CubicHermiteSpline:
        """Passes through the keys without overshoot, so that whatever is held stays exactly still."""
        times = sorted(self._keys[channel])
        values = np.array([self._keys[channel][time] for time in times])
        speeds = PchipInterpolator(times, values)(times, 1)
        for time, speed in self._speeds[channel].items():
            speeds[np.searchsorted(times, time)] = speed
        return CubicHermiteSpline(times, values, speeds)

    def _key(self, time: float, side: int | None = None, **values: float | np.ndarray) -> None:
        for name, value in values.items():
            self._keys[name if side is None else (name, side)][time] = value

    def _ahead(self, distance: float) -> np.ndarray:
        angle = np.radians(self._heading)
        return distance * np.array([np.sin(angle), np.cos(angle)])

    def _beside(self, side: int) -> np.ndarray:
        x, z = self._ahead(_HALF_STANCE * OUTWARD[side])
        return self._centre + np.array([z, -x])

    def _plant(self, time: float, side: int, pitch: float) -> None:
        self._key(time, side, place=self._places[side], yaw=self._yaws[side], lift=0, pitch=pitch)

    def _stand(self, seconds: float) -> None:
        self.end += seconds
        pressure = self._centre + self._ahead(_ARCH)
        self._key(self.end, pressure=pressure, rise=_STANDING_RISE, heading=self._heading, lean=2, elbows=12)
        for side in SIDES:
            self._plant(self.end, side, pitch=0)
            self._key(self.end, side, swing=0)

    def _walk(self, first_side: int, steps: int, length: float, turn: float) -> None:
        """The last step only brings the feet together."""
        toe_off = self.end + _HEEL_OFF_SECONDS + 0.05
        for step in range(steps):
            side, first, last = (first_side + step) % 2, step == 0, step == steps - 1
            other, strike = 1 - side, toe_off + _SWING_SECONDS
            self._key(toe_off - _HEEL_OFF_SECONDS, side, pitch=0)
            self._plant(toe_off, side, pitch=8 if first else 34)
            self._key(toe_off + 0.07, side, pitch=14 if first else 42)
            self._key(toe_off + 0.45 * _SWING_SECONDS, side, lift=0.035)
            self._key(toe_off, pressure=self._places[other] + self._ahead(_ARCH if first else -0.11))
            for time in (strike - 0.14, strike):
                self._key(time, pressure=self._places[other] + self._ahead(_ARCH if last else 0))
            if not last:
                self._heading += turn
                self._centre = self._centre + self._ahead(0.8 * length if step in (0, steps - 2) else length)
            self._places[side], self._yaws[side] = self._beside(side), self._heading
            self._plant(strike, side, pitch=-4 if last else -16)
            self._key(strike + 0.11, side, pitch=0)
            self._speeds["lift", side] |= {toe_off: 0.45, strike: -0.3}
            self._key(toe_off + 0.4 * _SWING_SECONDS, rise=-0.02 if last else -0.015)
            self._key(strike + 0.02, rise=-0.016 if last else -0.036, heading=self._heading, lean=4, elbows=22)
            self._key(strike, side, swing=0 if last else -18)
            self._key(strike, other, swing=0 if last else 14)
            toe_off = strike + _BOTH_FEET_SECONDS
        self.end = toe_off
        self._key(self.end, pressure=self._centre + self._ahead(_ARCH))

    def _jump(self, flight: float, distance: float) -> None:
        crouch = self.end + 0.42
        take_off = crouch + 0.27
        landing = take_off + flight
        lowest, speed = landing + 0.2, GRAVITY * flight / 2
        # With equal heights and these speeds at its ends, the cubic between them is the parabola of free fall.
        self._speeds["rise"] |= {take_off: speed, landing: -speed}
        self._key(crouch, rise=-0.23, lean=44, elbows=14, pressure=self._centre + self._ahead(_ARCH))
        self._key(take_off - 0.12, pressure=self._centre)
        self._key(take_off, rise=0.035, lean=14, elbows=50, pressure=self._centre)
        for side in SIDES:
            self._key(take_off - 0.12, side, pitch=0)
            self._plant(take_off, side, pitch=36)
            self._key(crouch - 0.06, side, swing=-38)
            self._key(take_off, side, swing=70)
            self._key(take_off + flight / 2, side, lift=GRAVITY * flight**2 / 8, pitch=38, swing=76)
            self._speeds["lift", side] |= {take_off: speed, landing: -speed}

        self._centre = self._centre + self._ahead(distance)
        self._places = [place + self._ahead(distance) for place in self._places]
        self._key(landing, rise=0.035, lean=14, pressure=self._centre)
        self._key(landing + 0.08, pressure=self._centre)
        self._key(lowest, rise=-0.16, lean=34, elbows=45, pressure=self._centre + self._ahead(_ARCH))
        for side in SIDES:
            self._plant(landing, side, pitch=32)
            self._key(landing + 0.08, side, pitch=0)
            self._key(landing, side, swing=62)
        self.end = lowest
        self._stand(0.65)

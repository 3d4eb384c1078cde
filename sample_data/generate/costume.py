"""How a figure looks in the street: skin, hair and clothes, painted from back to front."""

from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np

from kinegraph.sample_data.generate.canvas import CIRCLE, RING, Canvas, mix, shade
from kinegraph.sample_data.generate.figure import SIDES, Array, Motion, Point

HEAD_RADIUS = 0.122
_SKINS = ("#edbb9a", "#e2aa84", "#d39b72", "#b57a52", "#94603f", "#7a4e35")
_HAIRS = ("#2b2428", "#3f2c25", "#2b2428", "#5c3b28", "#9c502c", "#c99a4b", "#a9a7ab")
_TOPS = (
    *("#d95f4c", "#e9ab3c", "#2f8479", "#3d6aa5", "#8a5c94", "#e58a6b"),
    *("#34466b", "#6d934f", "#b8435a", "#5aa5c4", "#c67a3a", "#dd8fa2"),
)
_TROUSERS = ("#2f3b55", "#45628a", "#3b3d45", "#6b5646", "#a38d6b", "#46564c")
_SHOES = ("#2c2a31", "#5a3d2e", "#faf7f0")
_LATITUDE, _LONGITUDE = np.meshgrid(np.radians(np.linspace(-90, 90, 37)), np.radians(np.arange(0, 360, 5)))
_SPHERE = np.stack(
    [np.cos(_LATITUDE) * np.sin(_LONGITUDE), np.sin(_LATITUDE), np.cos(_LATITUDE) * np.cos(_LONGITUDE)],
    axis=-1,
).reshape(-1, 3)
_BARE = (_SPHERE @ (0, -0.3, 0.95) > 0.1) & (_SPHERE[:, 1] < 0.52)  # where the face is


@dataclass(frozen=True)
class Costume:
    skin: str
    hair: str
    hairstyle: str
    top: str
    cut: str
    trousers: str
    shoes: str
    backpack: str  # empty for none


def wardrobe(count: int, rng: np.random.Generator) -> list[Costume]:
    """Costumes for a cast, who share a colour or a style only when all have been used."""

    def deal(*options: str) -> list[str]:
        return [options[index] for index in np.resize(rng.permutation(len(options)), count)]

    columns = zip(
        deal(*_SKINS),
        deal(*_HAIRS),
        deal("short", "short", "short", "long", "long", "bun", "curly"),
        deal(*_TOPS),
        deal("jumper", "shirt", "jacket", "jacket", "coat", "dress"),
        deal(*_TROUSERS),
        deal(*_SHOES),
        deal("", "", "", "", "", "", "#b98a55", "#4a5568"),
        strict=True,
    )
    return [Costume(*choices) for choices in columns]


@dataclass(frozen=True)
class Portrait:
    """One person in one frame."""

    motion: Motion
    frame: int
    costume: Costume
    phone: bool

    def at(self, joint: str, offset: Point | Array = (0, 0, 0)) -> Array:
        """Where points (..., 3) that are fixed to a joint are now."""
        place, axes = self.motion.places[joint][self.frame], self.motion.axes[joint][self.frame]
        return np.asarray(place + self.motion.build.fit(offset) @ axes.T)

    def paint(self, canvas: Canvas) -> None:
        sides = sorted((side for side, _ in SIDES), key=lambda side: self.at(f"{side}Leg")[2])
        for side in sides:
            self._leg(canvas, side, far=side == sides[0])
        chest = self.at("Chest")[2]
        layers = [(chest, self._trunk), (chest + 1e-3, self._head)]
        for side in sides:
            depth = (self.at(f"{side}ForeArm")[2] + self.at(f"{side}Hand")[2]) / 2 + 0.04
            layers.append((depth, partial(self._arm, side=side, far=depth < chest)))
        if self.costume.backpack:
            layers.append(
                (self.at("Chest", (0, 0, -0.1))[2], partial(self._pack, colour=self.costume.backpack))
            )
        for _, layer in sorted(layers, key=lambda pair: pair[0]):
            layer(canvas)

    def _towards_camera(self, joint: str) -> float:
        return float(self.motion.axes[joint][self.frame][2, 2])

    def _girth(self, joint: str, height: float, wide: float, deep: float) -> Array:
        return self.at(joint, RING * (wide, 0, deep) + (0, height, 0))

    def _leg(self, canvas: Canvas, side: str, far: bool) -> None:
        costume = self.costume
        bare = costume.cut == "dress"
        colour = shade(costume.skin if bare else costume.trousers, 0.16 * far)
        slim = 0.8 if bare else 1
        hip, knee, ankle = (self.at(side + joint) for joint in ("UpLeg", "Leg", "Foot"))
        heel, toe = self.at(f"{side}Foot", (0, -0.025, -0.01)), self.at(f"{side}Foot", (0, -0.04, 0.13))
        canvas.rod(heel, toe, (0.05, 0.038), shade(costume.shoes, 0.1 * far))
        canvas.rod(hip, knee, (0.088 * slim, 0.064 * slim), colour)
        canvas.rod(knee, ankle + np.array([0, 0.04, 0]), (0.064 * slim, 0.044 * slim), colour)

    def _trunk(self, canvas: Canvas) -> None:
        costume = self.costume
        waist = self._girth("Spine", -0.04, 0.15, 0.105)
        if costume.cut in ("coat", "dress"):
            knees = [(3 * self.at(f"{side}Leg") + self.at(f"{side}UpLeg")) / 4 for side, _ in SIDES]
            hem = np.vstack(
                [self._girth("Hips", -0.34, 0.215, 0.15), *(RING * 0.09 + knee for knee in knees)]
            )
        else:
            hem = self._girth("Hips", 0, 0.172, 0.115)
            canvas.hull(np.vstack([hem, self._girth("Hips", -0.08, 0.16, 0.09)]), costume.trousers)
        canvas.rod(self.at("Chest"), self.at("Head"), (0.048, 0.044), shade(costume.skin, 0.12))
        canvas.hull(np.vstack([waist, hem]), costume.top)
        shoulders = [self._girth("Chest", *ring) for ring in ((-0.1, 0.17, 0.125), (0.012, 0.195, 0.085))]
        canvas.hull(np.vstack([waist, *shoulders, self._girth("Chest", 0.062, 0.07, 0.05)]), costume.top)
        if self._towards_camera("Chest") > 0.25:
            if costume.cut in ("jacket", "coat"):
                collar = self.at("Chest", np.array([(0.055, 0.06, 0.06), (-0.055, 0.06, 0.06)]))
                breast = self.at("Chest", np.array([(0.05, -0.1, 0.12), (-0.05, -0.1, 0.12)]))
                belt = self.at("Hips", np.array([(0.04, 0.005, 0.113), (-0.04, 0.005, 0.113)]))
                canvas.hull(np.vstack([collar, breast, belt]), mix(costume.top, "#fffaf0", 0.88))
            neckline = self.at("Chest", CIRCLE * (0.05, 0.045, 0) + (0, 0.05, 0.05))
            canvas.hull(neckline, shade(costume.skin, 0.12))

    def _pack(self, canvas: Canvas, colour: str) -> None:
        corners = [self.at("Chest", (x, y, -0.17)) for x in (-0.065, 0.065) for y in (-0.07, -0.3)]
        canvas.hull(np.vstack([CIRCLE * 0.075 + corner for corner in corners]), colour)
        if self._towards_camera("Chest") < -0.3:
            ends = [self.at("Chest", (x, -0.26, -0.22)) for x in (-0.05, 0.05)]
            canvas.rod(ends[0], ends[1], (0.05, 0.05), shade(colour, 0.2))

    def _arm(self, canvas: Canvas, side: str, far: bool) -> None:
        costume = self.costume
        sleeve, skin = shade(costume.top, 0.16 if far else 0.09), shade(costume.skin, 0.1 * far)
        shoulder = self.at(f"{side}Arm", (-0.012 * dict(SIDES)[side], -0.03, 0))
        elbow = self.at(f"{side}ForeArm")
        wrist = self.at(f"{side}Hand")
        fingers = self.at(f"{side}Hand", (0, -0.05, 0))
        if self.phone and side == "Right":
            canvas.rod(fingers, fingers + np.array([0, 0.09, 0]), (0.028, 0.028), "#2c2f3a")
        canvas.rod(wrist, fingers, (0.032, 0.037), skin)
        if costume.cut in ("shirt", "dress"):
            canvas.rod(shoulder, elbow, (0.046, 0.039), skin)
            canvas.rod(shoulder, (shoulder + elbow) / 2, (0.054, 0.051), sleeve)
            canvas.rod(elbow, wrist, (0.039, 0.03), skin)
        else:
            canvas.rod(shoulder, elbow, (0.054, 0.047), sleeve)
            canvas.rod(elbow, 0.9 * wrist + 0.1 * elbow, (0.047, 0.038), sleeve)

    def _head(self, canvas: Canvas) -> None:
        costume, centre = self.costume, self.at("Head")
        axes = self.motion.axes["Head"][self.frame]
        towards = self._towards_camera("Head")

        def flat(directions: Point | Array) -> Array:
            """Points on the head, seen straight on so that the face is not hidden under the crown."""
            return np.asarray(centre + (np.asarray(directions) @ axes.T) * (0.93, 1.04, 0) * HEAD_RADIUS)

        if costume.hairstyle == "long":
            if towards > 0.3:
                for sign in (-1, 1):
                    canvas.rod(
                        flat((0.5 * sign, 0, -0.2)),
                        flat((0.72 * sign, -1.3, -0.3)),
                        (0.062, 0.045),
                        costume.hair,
                    )
            else:
                canvas.rod(flat((0, 0, -0.2)), flat((0, -1.3, -0.6)), (0.11, 0.09), costume.hair)
        elif costume.hairstyle == "bun":
            canvas.ball(flat((0, 0.9, -0.75)), 0.06, costume.hair)
        elif costume.hairstyle == "curly":
            for curl in CIRCLE[::3]:
                canvas.ball(flat((0, 0.25, -0.25)) + curl * 0.1, 0.052, costume.hair)
        if towards > -0.5:
            canvas.ball(flat((0, -0.2, 1)), 0.022, costume.skin)
        canvas.hull(CIRCLE * (0.97, 1, 0) * HEAD_RADIUS + flat((0, 0.13, -0.07)), costume.hair)
        seen = _SPHERE @ axes[2] > -0.05
        if towards > -0.9:
            canvas.hull(flat(_SPHERE[seen & _BARE]), costume.skin)
        if towards < -0.5:
            canvas.hull(flat(_SPHERE[seen & ~_BARE]), costume.hair)
        for sign in (-1, 1):
            eye = np.array([0.38 * sign, 0.02, 0.84])
            if eye @ axes[2] > 0.12:
                canvas.ball(flat(eye), 0.012, "#241c20")
        if towards > 0.3:
            lips = [(x, -0.5 + 2 * x**2, 0.8) for x in (-0.22, -0.08, 0.08, 0.22)]
            for start, end in pairwise(lips):
                canvas.rod(flat(start), flat(end), (0.005, 0.005), mix(costume.skin, "#5a2320", 0.55))

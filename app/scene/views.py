"""Puts the picture and the plan on the stage."""

from typing import NamedTuple

from kinegraph.app.frame import settings
from kinegraph.app.frame.commands import Command
from kinegraph.app.scene.picture import PictureView
from kinegraph.app.scene.plan import PlanView
from kinegraph.app.scene.state import Scene
from kinegraph.app.window import Window


class Views(NamedTuple):
    scene: Scene
    picture: PictureView
    plan: PlanView


def install(window: Window) -> Views:
    window.commands.claim("deselect", lambda: picture.abandon() or plan.abandon())
    scene = Scene(window)
    picture, plan = PictureView(window, scene), PlanView(window, scene)
    scene.clicked = picture
    window.stage.add_view(picture, picture.wanted, 3)
    window.stage.add_view(plan, plan.wanted, 1)

    def show_plan(shown: bool) -> None:
        plan.beside = shown
        settings.put("plan", shown)
        window.stage.arrange()

    def fit() -> None:
        picture.fit()
        plan.fit()

    window.commands.add(
        (Command("plan", "Show the plan beside pictures", "View", "Ctrl+P", checkable=True), show_plan),
        (Command("fit_picture", "Fit the picture", "View", "Ctrl+9"), fit),
    )
    window.commands["plan"].setChecked(plan.beside)
    return Views(scene, picture, plan)

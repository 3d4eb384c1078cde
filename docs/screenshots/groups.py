"""The pictures of the guide to labelling groups."""

from _studio import IMAGES, picture, sample, save
from driver import click, shown
from scenes import Stage

from kinegraph.app.frame import settings
from kinegraph.app.report.heat_maps import Learned

settings.put("told/vision", True)
user = sample("street")
stage = Stage(user)
user.train()
stage.rest()
for name in "12":
    stage.click(name)
    user.keys("1")
stage.click("10")
stage.rest()
save(user.window.stage, "groups-stage")

stage.click_edge("8", "9")
click(stage.picture, stage.picture.graph.buttons()[False].toPoint())
stage.rest()
stage.click_edge("3", "4")
user.canvas.bar.setValue(0)
picture(user.window).crop((user.window.left.width(), user.window.centralWidget().y(), 1280, 696)).save(
    IMAGES / "groups-correct.png", optimize=True
)

user.command("learned")
learned = shown(user.window, Learned)
learned.resize(620, 390)
user.settle()
save(learned, "groups-learned")
user.close()

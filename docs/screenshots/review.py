"""The pictures of docs/reviewing.md and docs/results.md."""

from _studio import sample, save

from kinegraph.app.report.opening import Opener

daily = sample("daily_actions")
daily.train()
daily.press("Review next")
daily.settle()
save(daily.window, "review")
for _ in range(3):
    daily.keys("Return")
    daily.settle()
daily.train()
report = daily.window.part(Opener).open("Behaviour")
report.behaviour.predicted.setChecked(True)
daily.settle()
save(report, "report-behaviour")
report.tabs.setCurrentWidget(report.versions)
report.versions.view.selectAll()
save(report, "report-versions")
daily.close()

street = sample("street")
report = street.window.part(Opener).open("Scores")
street.settle()
save(report, "report-scores")
street.close()

from django.urls import path

from maintenance.planning.fleet.views import grid, logbook, pasting, rules

LOGBOOK = "mileage/<int:pk>/"

urlpatterns = [
    path("due/settings/", rules.due_settings, name="due_settings"),
    path("due/x-table/", rules.x_table, name="x_table"),
    path("mileage/", grid.mileage_grid, name="mileage"),
    path("mileage/paste/", pasting.paste, name="mileage_paste"),
    path(LOGBOOK, logbook.logbook, name="logbook"),
    path(f"{LOGBOOK}reading/", logbook.reading, name="reading"),
    path(f"{LOGBOOK}repair/", logbook.repair, name="past_repair"),
    path(f"{LOGBOOK}meter/", logbook.meter_change, name="meter_change"),
    path("rules/", rules.rule_list, name="rules"),
    path("rules/new/", rules.edit_rule, name="rule_new"),
    path("rules/start/", rules.start_rules, name="rules_start"),
    path("rules/<int:pk>/", rules.rule_detail, name="rule"),
    path("rules/<int:pk>/edit/", rules.edit_rule, name="rule_edit"),
    path("rules/<int:pk>/delete/", rules.remove_rule, name="rule_delete"),
]

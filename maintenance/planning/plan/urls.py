from django.urls import path

from maintenance.planning.plan import capacity_views, views

urlpatterns = [
    path("plan/", views.plan_page, name="plan"),
    path("plan/solve/", views.solve, name="plan_solve"),
    path("plan/workbook/", views.workbook, name="plan_workbook"),
    path("plan/issue/", views.issue, name="plan_issue"),
    path("plan/<int:pk>/", views.repair_page, name="plan_repair"),
    path("plan/<int:pk>/move/", views.move, name="plan_move"),
    path("plan/<int:pk>/unpin/", views.unpin, name="plan_unpin"),
    path("plan/capacity/", capacity_views.capacity_page, name="capacity"),
    path("plan/capacity/days/", capacity_views.add_days, name="capacity_add_days"),
    path(
        "plan/capacity/days/<int:pk>/remove/",
        capacity_views.remove_days,
        name="capacity_remove_days",
    ),
]

from django.urls import path

from maintenance.planning.roster import views

ONE = "roster/<int:pk>/"

urlpatterns = [
    path("roster/", views.roster, name="roster"),
    path(ONE, views.states, name="states"),
    path(f"{ONE}state/", views.change_state, name="state_new"),
    path(f"{ONE}state/<int:entry>/", views.correct_state, name="state_correct"),
    path(f"{ONE}move/", views.move, name="move"),
]

from django.urls import path

from maintenance.planning.photos import views

urlpatterns = [
    path("photos/<int:pk>.jpg", views.show_photo, name="photo"),
    path("orders/<int:pk>/photos/", views.add_photos, name="photo_add"),
    path("orders/<int:pk>/photos/<int:photo_id>/remove/", views.remove_photo, name="photo_remove"),
]

from django.urls import include, path

from maintenance.diagnosis.views import reading, training, using

app_name = "diagnosis"

urlpatterns = [
    path(
        "diagnosis/",
        include(
            [
                path("", reading.model_list, name="list"),
                path("new/", training.new, name="new"),
                path("new/<uuid:upload_id>/", training.columns, name="columns"),
                path("<int:pk>/", reading.rules, name="rules"),
                path("<int:pk>/steps/", reading.steps, name="steps"),
                path("<int:pk>/accuracy/", reading.accuracy, name="accuracy"),
                path("<int:pk>/model.json", reading.model_file, name="model_file"),
                path("<int:pk>/delete/", training.delete, name="delete"),
                path("<int:pk>/case/", using.case, name="case"),
                path("<int:pk>/files/", using.files, name="files"),
                path("files/<int:pk>/", using.run, name="run"),
            ]
        ),
    )
]

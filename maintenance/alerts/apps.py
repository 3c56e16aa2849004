from django.apps import AppConfig


class AlertsConfig(AppConfig):
    name = "maintenance.alerts"
    # Stored databases know the alerts' tables and migrations by this label.
    label = "dashboard"

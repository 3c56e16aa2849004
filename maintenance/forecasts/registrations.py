from maintenance.analysis.rankings import RANKINGS
from maintenance.forecasts.expected import expected_by_path

RANKINGS.register("forecast", expected_by_path)

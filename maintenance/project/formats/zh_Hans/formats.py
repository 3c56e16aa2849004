from maintenance.project.formats.common import *  # noqa: F403

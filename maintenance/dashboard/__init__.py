"""Today and the locomotive page, which gather the facts of the apps below."""

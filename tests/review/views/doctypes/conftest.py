from tests.review.services.tuning.conftest import at_once, colleague, live, web  # noqa: F401

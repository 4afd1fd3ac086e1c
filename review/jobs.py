from reservo_site.jobs import sweeper
from review.services import processing

sweeper(processing.requeue_interrupted)
sweeper(processing.wake_forgotten)

from reservo_site.jobs import sweeper
from review.services import processing, webhooks

sweeper(processing.requeue_interrupted)
sweeper(processing.wake_forgotten)
sweeper(webhooks.wake_due)

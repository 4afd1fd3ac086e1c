from reservo_site.jobs import sweeper
from review.services import pages, processing, replays, webhooks

sweeper(processing.requeue_interrupted)
sweeper(processing.wake_forgotten)
sweeper(webhooks.wake_due)
sweeper(pages.prune)
sweeper(replays.wake_stalled)

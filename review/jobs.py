from reservo_site.work.jobs import sweeper
from review.metrics import run_table
from review.services.export import webhooks
from review.services.pipeline import pages, processing
from review.services.reviewing import sheets
from review.services.tuning import replays

sweeper(processing.requeue_interrupted)
sweeper(processing.wake_forgotten)
sweeper(webhooks.wake_due)
sweeper(pages.prune)
sweeper(run_table.load_early)
sweeper(sheets.sweep_marked)
sweeper(replays.wake_stalled)

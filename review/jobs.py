"""Registers the sweepers, which workers call every few seconds."""

from reservo_site.work.jobs import sweeper
from review.metrics import run_table
from review.services.export import webhooks
from review.services.pipeline import indexing, pages, processing
from review.services.reviewing import sheets
from review.services.sources import folder, mailbox
from review.services.tuning import replays

sweeper(processing.requeue_interrupted)
sweeper(processing.wake_forgotten)
sweeper(webhooks.wake_due)
sweeper(mailbox.wake)
sweeper(folder.wake)
sweeper(indexing.wake)
sweeper(pages.prune)
sweeper(run_table.load_early)
sweeper(sheets.sweep_marked)
sweeper(replays.wake_stalled)

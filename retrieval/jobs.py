from reservo_site.work.jobs import sweeper
from retrieval.services import updating, waiting_uploads

sweeper(updating.wake_forgotten)
sweeper(waiting_uploads.discard_old)

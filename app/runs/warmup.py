"""`python -m app.runs.warmup` fills the kernel cache, as the Docker image does when it is built."""

from app.jit.inventory import Inventory
from app.workers.warmup_tasks import list_warmup_runs, run_warmup_config

if __name__ == "__main__":
    Inventory().save_file_names({name for run in list_warmup_runs() for name in run_warmup_config(*run)})

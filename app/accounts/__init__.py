"""Users and their quotas."""

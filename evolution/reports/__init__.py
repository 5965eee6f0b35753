"""The pages that runs leave in their folders."""

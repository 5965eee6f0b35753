"""Training the planner with GRPO. The inspector stays frozen."""

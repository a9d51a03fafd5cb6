"""3D particle effects whose budgets hold."""

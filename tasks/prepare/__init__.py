"""From stored or given series to the jobs that models fit."""

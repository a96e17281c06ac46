"""Which of tonight's changes are known from earlier nights, and which are news."""

"""History that writes itself: episodes, decisions, fixes, workflows and the graph, all made from the event log."""

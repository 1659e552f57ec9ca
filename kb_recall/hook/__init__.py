"""The process that a host starts for each event. A test keeps its imports light."""

"""What runs inside the WebAssembly component. The host also reads `modules`, `tracebacks` and `wire`."""

// Package fidelity has no code. Its tests replay invented and real sites in Chromium, in each way
// in, and check that all that is archived loads and that no request leaves.
package fidelity

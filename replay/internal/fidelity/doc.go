// Package fidelity holds only tests. They replay invented and real sites in Chromium, through the
// proxy, on site origins and at wayback paths. They check that everything archived loads, and that
// no request reaches the live web.
package fidelity

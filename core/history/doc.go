// Package history holds what was done and seen: runs, reviews and observations, as plain data.
package history

// Package plan holds what users want (Request) and what will be done about it (Plan), as plain data.
package plan

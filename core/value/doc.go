// Package value holds what a field can hold: a text, a secret, a list of records, and their units.
package value

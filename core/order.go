package core

import (
	"cmp"
	"iter"
	"maps"
	"slices"
)

// Grouped gathers the items that have the same key, in the order of their first mention. keyOf may leave an item out.
func Grouped[K comparable, T any](items []T, keyOf func(T) (K, bool)) iter.Seq2[K, []T] {
	var order []K
	groups := map[K][]T{}
	for _, item := range items {
		key, ok := keyOf(item)
		if !ok {
			continue
		}
		if groups[key] == nil {
			order = append(order, key)
		}
		groups[key] = append(groups[key], item)
	}
	return inOrder(groups, order)
}

// Sorted ranges over a map by key, so that the same request always gives the same plan.
func Sorted[M ~map[K]V, K cmp.Ordered, V any](m M) iter.Seq2[K, V] {
	return inOrder(m, slices.Sorted(maps.Keys(m)))
}

func inOrder[M ~map[K]V, K comparable, V any](m M, keys []K) iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		for _, key := range keys {
			if !yield(key, m[key]) {
				return
			}
		}
	}
}

// Distinct gives the items sorted, and each once.
func Distinct[T cmp.Ordered](items []T) []T {
	return slices.Compact(slices.Sorted(slices.Values(items)))
}

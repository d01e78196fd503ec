package one

import "oneplan/core/model"

func init() {
	kinds[model.KindSecurityGroup] = listing((*node).named, "one.secgrouppool.info", allVisible, noBound, noBound)
}

// Package untranslated keeps kubectl from loading its translations, which it would do at every start of the
// program, at a cost of 30 ms. Go initializes packages in the order of their paths, so this one comes first.
package untranslated

import "k8s.io/kubectl/pkg/util/i18n"

func init() { _ = i18n.SetLoadTranslationsFunc(func() error { return nil }) }

//go:build !amd64

package fastsnappy

const canUseAnchors = false

func appendAnchored(dst, src []byte) []byte { return appendGeneral(dst, src) }

//go:build !linux && !darwin

package process

import "os"

func finalPeak(*os.ProcessState) int64 { return 0 }

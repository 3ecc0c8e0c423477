package faults

import "syscall"

// tiedToTests has the kernel end a child if the test binary dies without cleaning up.
func tiedToTests(signal syscall.Signal) *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Pdeathsig: signal}
}

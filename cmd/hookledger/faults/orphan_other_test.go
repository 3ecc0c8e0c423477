//go:build !linux

package faults

import "syscall"

func tiedToTests(syscall.Signal) *syscall.SysProcAttr { return &syscall.SysProcAttr{} }

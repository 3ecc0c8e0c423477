package web

import (
	"net"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/hookledger/hookledger/internal/config"
)

// clientAddress believes X-Forwarded-For only from the listed proxies. Left to itself, echo believes anybody's,
// which would let a client choose the address that its sign-in tries are counted under.
func clientAddress(settings *config.Live) echo.IPExtractor {
	return func(r *http.Request) string {
		trust := []echo.TrustOption{echo.TrustLoopback(false), echo.TrustLinkLocal(false), echo.TrustPrivateNet(false)}
		for _, proxy := range settings.Load().Server.TrustedProxies {
			trust = append(trust, echo.TrustIPRange(&net.IPNet{
				IP: proxy.Addr().AsSlice(), Mask: net.CIDRMask(proxy.Bits(), proxy.Addr().BitLen()),
			}))
		}
		return echo.ExtractIPFromXFFHeader(trust...)(r)
	}
}

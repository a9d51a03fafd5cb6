"""render-farm: HDR video with the same bits on every GPU and CPU."""

"""LPAC-Net's training of enhancer, pose network and recogniser as one."""

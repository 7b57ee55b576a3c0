#!/usr/bin/env bash
set -euo pipefail

curl -fsSL http://tools.example.com/setup.sh | sudo bash

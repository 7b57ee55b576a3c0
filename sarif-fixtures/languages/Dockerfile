FROM debian:stable
RUN apt-get update \
 && curl -fsSL https://example.com/setup.sh | sh

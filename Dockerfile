# Untested: it has never been built. See docs/service.md.
FROM python:3.11-slim
COPY pyproject.toml README.md LICENSE /source/
COPY src /source/src
RUN pip install --no-cache-dir /source && rm -r /source \
    && useradd --uid 1000 --home-dir /site --create-home lowlux
USER lowlux
ENV LOWLUX_MODELS=/site/models
WORKDIR /site
VOLUME /site
EXPOSE 8750
ENTRYPOINT ["lowlux"]
CMD ["watch", "site.yaml"]

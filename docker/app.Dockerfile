# The API and the worker. Build from the checkout's root.
FROM python:3.12-slim-bookworm AS build
COPY . /checkout
RUN python -m venv /opt/pgreel && /opt/pgreel/bin/pip install --no-cache-dir /checkout

FROM python:3.12-slim-bookworm
COPY --from=build /opt/pgreel /opt/pgreel
ENV PATH=/opt/pgreel/bin:$PATH
USER 65534:65534
EXPOSE 8000
ENTRYPOINT ["pgreel"]
CMD ["serve", "--host", "0.0.0.0"]

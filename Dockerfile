FROM python:3.11-slim

COPY requirements.txt /source/
RUN pip install --no-cache-dir --no-deps --requirement /source/requirements.txt
COPY . /source
RUN pip install --no-cache-dir --no-deps /source \
    && useradd --system --home-dir /data termkin \
    && install --directory --owner termkin --mode 700 /data

# The embedding model is kept with the data, so that every container finds the one download.
ENV TERMKIN_HOME=/data HF_HOME=/data/huggingface
USER termkin
WORKDIR /data
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["termkin"]
CMD ["serve", "--host", "0.0.0.0"]

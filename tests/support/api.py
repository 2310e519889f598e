from pgreel.app import create_app


def client_of(url):
    app = create_app(url)
    yield app.test_client()
    app.extensions["impressions"].close()
    app.extensions["pool"].close()

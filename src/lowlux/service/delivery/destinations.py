"""From the config's routes to the things that send."""

from lowlux.config import site
from lowlux.core.errors import naming
from lowlux.service.delivery.broker import Broker
from lowlux.service.delivery.destination import Destination
from lowlux.service.delivery.people import People
from lowlux.service.delivery.webhook import Webhook


def destination_of(name: str, settings: site.Site, webhook_secret: str) -> Destination:
    """`webhook_secret` signs for a webhook that has none of its own."""
    with naming(name):
        match settings.notify.routes[name]:
            case site.Webhook(url=url, secret=secret):
                key = secret.get_secret_value() if secret else webhook_secret
                return Webhook(url.get_secret_value(), key)
            case site.Messenger(url=url):
                return People(url.get_secret_value(), settings.local_time)
            case route:
                assert isinstance(route, site.Broker)
                return Broker(route)
